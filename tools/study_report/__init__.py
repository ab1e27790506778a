"""Turns a study's scores into tables, plots and one HTML page. 'wordshard study' runs it."""
