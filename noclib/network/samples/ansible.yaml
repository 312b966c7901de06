# An Ansible inventory. The password and the vault value are made up.
all:
  vars:
    ansible_user: noc
    ansible_password: example-only-1
  children:
    edge:
      vars:
        role: edge
        ansible_network_os: cisco.iosxr.iosxr
      hosts:
        edge-1:
          ansible_host: 192.0.2.1
        edge-2:
          ansible_host: 192.0.2.2
          ansible_network_os: junipernetworks.junos.junos
      children:
        branch:
          vars:
            role: branch
            ansible_network_os: cisco.ios.ios
          hosts:
            branch-1:
              ansible_host: 192.0.2.4
              ansible_become_password: !vault |
                $ANSIBLE_VAULT;1.1;AES256
                6578616d706c652d6f6e6c79
    core:
      vars:
        role: core
        ansible_network_os: arista.eos.eos
      hosts:
        core-1:
          ansible_host: 192.0.2.3
        spare-1:
