"""The shell is the window around the pages: first screen, menus and navigation."""
