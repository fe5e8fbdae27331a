from remnant_cli.main import main

main()
