"""Data into text: numbers, tables, formulas and the sentences that explain a step."""
