"""Persons, their accounts and identities."""
