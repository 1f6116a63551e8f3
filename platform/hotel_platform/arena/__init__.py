"""What spans all apps: the home page, the site's navigation, set-up and erasing deleted accounts' bots."""
