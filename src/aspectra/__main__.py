from aspectra.cli import main

main()
