"""Builds the bundled English model. docs/recipe.md describes the stages."""
