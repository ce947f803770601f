"""An observer study has readers describe lesions in blinded, repeated sessions."""
