from rankgap.cli import main

main()
