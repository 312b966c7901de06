edge:
  platform: cisco_xr
  data:
    role: edge
