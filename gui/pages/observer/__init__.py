"""On this page a researcher designs and follows an observer study."""
