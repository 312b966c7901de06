"""An assistant on call: alarms in, tickets out. The manual is docs/on-call.md.

web       takes Alertmanager's webhooks, and answers 200 once they are on disk
alarms    reads and masks them, finds their routers, and folds them into incidents
store     all that must survive a kill; `schema` has its tables, and their migration
desk      investigates, and carries out what a person has decided
tickets   what that person reads
events    a log line and a count for each thing that happens
"""
