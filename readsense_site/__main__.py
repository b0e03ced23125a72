from readsense_site.cli import main

main()
