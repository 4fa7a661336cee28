plugins:
  - ../dist/shop.module.js

deletions_enabled: true
