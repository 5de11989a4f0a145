from rankgap.cli.main import main

main()
