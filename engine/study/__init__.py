"""A study is made of these plain typed records."""
