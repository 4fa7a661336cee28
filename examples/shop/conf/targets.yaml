queue:price-update:
  recipe_id: price.update
