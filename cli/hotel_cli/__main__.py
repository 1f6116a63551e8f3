from hotel_cli.main import main

main()
