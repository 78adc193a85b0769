"""How the bundled English model is made. `python -m recipes.english --help` runs it."""
