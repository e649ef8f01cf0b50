from jiule.cli.main import main

main()
