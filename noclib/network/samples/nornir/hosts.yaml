# Nornir's hosts. The password is made up.
edge-1:
  hostname: 192.0.2.1
  groups: [edge]
edge-2:
  hostname: 192.0.2.2
  platform: junos
  groups: [edge]
core-1:
  hostname: 192.0.2.3
  platform: arista_eos
  password: example-only-1
  data:
    role: core
branch-1:
  hostname: 192.0.2.4
  data:
    role: branch
spare-1:
  hostname: spare-1.example.net
