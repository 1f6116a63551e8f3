from hotel_workers.worker.workspace import open_workspace


def test_an_abandoned_workspace_is_cleared_and_a_live_one_is_not(workspace):
    parent = workspace.root.parent
    for name in ("hotel-worker-dead", "something-else"):
        (parent / name / "packages").mkdir(parents=True)
    with open_workspace(parent) as second:
        assert set(parent.iterdir()) == {workspace.root, second.root, parent / "something-else"}
    assert not second.root.exists()


def test_a_package_is_downloaded_once(workspace):
    for content in (b"first", b"second"):
        with workspace.scratch() as folder:
            workspace.fetch("abc", folder / "bot.zip", lambda path, data=content: path.write_bytes(data))
            assert (folder / "bot.zip").read_bytes() == b"first"
