support: {}
