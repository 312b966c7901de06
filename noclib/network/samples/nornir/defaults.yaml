username: noc
platform: cisco_xe
