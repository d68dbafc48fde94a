"""From blocks of rows to typed columns: numbers, dates, booleans and levels."""
