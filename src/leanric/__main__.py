from leanric.cli.main import main

main()
