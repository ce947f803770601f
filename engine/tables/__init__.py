"""CSV and XLSX tables have one reader, and a module for what each kind of table means."""
