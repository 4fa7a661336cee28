# The names by which agents call a recipe.
queue:daily-check:
  recipe_id: daily.check
