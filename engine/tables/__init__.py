"""CSV and XLSX tables: one reader, and what each kind of table means."""
