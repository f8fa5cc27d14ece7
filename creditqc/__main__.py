from creditqc.command import main

main()
