from magi._cli.main import main

main()
