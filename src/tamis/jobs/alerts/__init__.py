"""Alerts for people, through Apprise: mail, chat and push services."""
