# The shop gives the freeze something to hold still.
plugins:
  - ../../shop/dist/shop.module.js
  - ../dist/freeze.module.js
