"""This package tests a classifier at each site in turn, after training it on the other sites."""
