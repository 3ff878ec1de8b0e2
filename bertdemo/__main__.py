from bertdemo.cli import main

main()
