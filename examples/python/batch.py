"""Submits Java programs to a Cupper server and follows them to their verdicts.

Each PATH is one program: a .java, .class or .jar file, or a folder of them.
Exits as `cupper verify` does: 0 safe, 1 violation, 2 bad input, 3 unknown.
"""

import argparse
import hashlib
import os
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import grpc
from cupper.v1 import cupper_pb2 as api
from cupper.v1.cupper_pb2_grpc import CupperStub

T = TypeVar("T")

PROPERTIES = {"valid-assert": api.PROPERTY_VALID_ASSERT, "no-runtime-exception": api.PROPERTY_NO_RUNTIME_EXCEPTION}
EXIT_CODES = {api.VERDICT_VIOLATION: 1, api.VERDICT_ERROR: 2, api.VERDICT_UNKNOWN: 3}
CHUNK_BYTES = 1 << 20


class Client:
    def __init__(self, url: str, token: str | None, patience: float) -> None:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        options = [("grpc.max_receive_message_length", 64 << 20), ("grpc.max_reconnect_backoff_ms", 1000)]
        if parts.scheme == "https":
            channel = grpc.secure_channel(parts.netloc, grpc.ssl_channel_credentials(), options)
        else:
            channel = grpc.insecure_channel(parts.netloc, options)
        self.stub = CupperStub(channel)
        self.metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self.patience = patience

    def retry(self, call: Callable[[], T]) -> T:
        """Rides out a restart or a full queue. Every call made here is safe to repeat."""
        pauses = 0
        while True:
            try:
                return call()
            except grpc.RpcError as error:
                passing = error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED)
                if not passing or pauses >= self.patience:
                    raise
                print(f"waiting for the server: {error.details()}", file=sys.stderr)
                pauses += 1
                time.sleep(1)

    def upload(self, data: bytes) -> str:
        """Stores a file unless the server has it, and returns its digest."""
        digest = hashlib.sha256(data).hexdigest()
        question = api.FindMissingBlobsRequest(digests=[digest])
        missing = bool(self.stub.FindMissingBlobs(question, metadata=self.metadata).missing_digests)
        offset = 0
        while missing:
            chunk = data[offset : offset + CHUNK_BYTES]
            request = api.UploadBlobRequest(digest=digest, size=len(data), offset=offset, data=chunk)
            offset = self.stub.UploadBlob(request, metadata=self.metadata).received
            missing = offset < len(data)
        return digest

    def program(self, path: Path) -> api.Program:
        if path.is_dir():
            found = (file for file in sorted(path.rglob("*")) if file.suffix in (".java", ".class", ".jar"))
            files = {file.relative_to(path).as_posix(): file.read_bytes() for file in found if file.is_file()}
        else:
            files = {path.name: path.read_bytes()}
        return self.retry(
            lambda: api.Program(files=[api.File(name=name, digest=self.upload(data)) for name, data in files.items()])
        )

    def submit(self, spec: api.JobSpec) -> api.Job:
        request = api.SubmitJobRequest(spec=spec, request_id=str(uuid.uuid4()))
        return self.retry(lambda: self.stub.SubmitJob(request, metadata=self.metadata))

    def follow(self, job: api.Job) -> api.Outcome:
        request = api.WatchJobRequest(id=job.id)

        def watch() -> api.Outcome:
            for answer in self.stub.WatchJob(request, metadata=self.metadata):
                for event in answer.events:
                    request.after_sequence = event.sequence
                    if event.HasField("restarted"):
                        print(f"{job.spec.labels['name']} started over", file=sys.stderr)
                    elif event.HasField("verdict"):
                        return event.verdict
            raise AssertionError("a job's stream ends with its verdict")

        return self.retry(watch)


def describe(outcome: api.Outcome) -> str:
    if outcome.verdict == api.VERDICT_SAFE:
        return "safe"
    if outcome.verdict == api.VERDICT_ERROR:
        return f"error: {outcome.error.message}"
    if outcome.verdict != api.VERDICT_VIOLATION:
        return f"unknown: {outcome.unknown.detail}"
    finding = outcome.findings[0]
    inputs = ", ".join(f"{value.name} = {value.java}" for value in finding.witness.inputs) or "no inputs"
    return f"violation: {finding.exception} at {finding.location.file}:{finding.location.line} with {inputs}"


def run(client: Client, paths: list[Path], properties: list[str], timeout: float | None) -> int:
    jobs = []
    for path in paths:
        spec = api.JobSpec(
            program=client.program(path),
            priority=api.PRIORITY_BATCH,
            limits=api.Limits(timeout_seconds=timeout, tree_events=0),
            labels={"name": str(path)},
        )
        for name in properties:
            spec.property = PROPERTIES[name]
            jobs.append((f"{path} {name}", client.submit(spec)))
    codes = []
    for title, job in jobs:
        outcome = client.follow(job)
        print(f"{title}: {describe(outcome)}", flush=True)
        if outcome.verdict != api.VERDICT_SAFE:
            codes.append(EXIT_CODES.get(outcome.verdict, 3))
    return min(codes, default=0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="A token is read from CUPPER_TOKEN.")
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--server", default="http://127.0.0.1:7878", metavar="URL")
    parser.add_argument("--property", choices=PROPERTIES, help="the default is both")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="for each job")
    parser.add_argument("--patience", type=float, default=60, metavar="SECONDS", help="for a server that is away")
    args = parser.parse_args()
    client = Client(args.server, os.environ.get("CUPPER_TOKEN"), args.patience)
    try:
        return run(client, args.paths, [args.property] if args.property else list(PROPERTIES), args.timeout)
    except grpc.RpcError as error:
        print(f"{args.server}: {error.details()}", file=sys.stderr)
    except OSError as error:
        print(error, file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
