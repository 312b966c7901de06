# A containerlab topology. The password is made up.
name: sample
mgmt:
  ipv4-subnet: 192.0.2.0/24
  ipv4-gw: 192.0.2.254
topology:
  defaults:
    kind: arista_ceos
    env:
      PASSWORD: example-only-1
  kinds:
    linux:
      image: quay.io/frrouting/frr:10.2.1
  groups:
    edge:
      kind: cisco_xrd
  nodes:
    edge-1: {group: edge, mgmt-ipv4: 192.0.2.1}
    edge-2: {group: edge, kind: juniper_crpd, mgmt-ipv4: 192.0.2.2}
    core-1: {labels: {role: core}, mgmt-ipv4: 192.0.2.3}
    branch-1: {kind: linux, labels: {role: branch}, mgmt-ipv4: 192.0.2.4}
    spare-1:
  links:
    - endpoints: ["edge-2:eth1", "core-1:eth1"]
