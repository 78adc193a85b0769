from contextlib import suppress

import psutil

from aspectra.jobs import Observer, Outputs, cluster, run


class Killer(Observer):
    """Kills the first worker that it finds at work."""

    killed = False

    def analysed(self):
        self.listening = set()
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                open_ports = (c for c in child.net_connections() if c.status == "LISTEN")
                self.listening |= {port.laddr.ip.removeprefix("::ffff:") for port in open_ports}

    def result(self, result, resumed):
        for child in () if self.killed else psutil.Process().children(recursive=True):
            if child.status() != psutil.STATUS_ZOMBIE and "ray::Map" in " ".join(child.cmdline()):
                child.kill()
                self.killed = True
                return


def test_ray_gives_the_output_of_one_process_though_a_worker_dies(tmp_path, monkeypatch):
    (exports := tmp_path / "exports").mkdir()
    for name in "room", "table":
        rows = (f"The {name} {number} was dirty. We paid {number} euros." for number in range(300))
        (exports / f"{name}.csv").write_text("\n".join(["text", *rows]))
    run(exports, Outputs(tmp_path / "local.jsonl"))

    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setattr(cluster, "TASK_ROWS", 50)
    monkeypatch.setattr(cluster, "TASKS_PER_CORE", 4)
    killer = Killer()
    try:
        run(exports, Outputs(tmp_path / "ray.jsonl"), observer=killer, engine="ray")
    finally:
        import ray  # not before the run, which chooses the settings that Ray reads at import

        ray.shutdown()
    assert killer.killed
    assert killer.listening == {"127.0.0.1"}
    assert (tmp_path / "ray.jsonl").read_bytes() == (tmp_path / "local.jsonl").read_bytes()
