format: 1
controller: pid
gains: {}
