from creditqc.collector import loading_for_good


def main() -> None:
    with loading_for_good():
        from creditqc import cli
    cli.main()


if __name__ == "__main__":
    main()
