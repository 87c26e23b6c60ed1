"""MinIO, PostgreSQL and Redis as local processes, on loopback and behind a password."""

import os
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import boto3
import psycopg2
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from feedvault.orchestration.services import (
    LOOPBACK,
    ServiceError,
    Services,
    free_port,
    is_listening,
)

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

INSTALLED = Path(__file__).parents[1] / ".services" / "bin"
DEBIAN_POSTGRES = Path("/usr/lib/postgresql")
BUCKET = "feedvault"
REGION = "us-east-1"
NOBODY = 65534
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


def program(name: str) -> str:
    """Where install-services.sh found or put a program."""
    folders = [os.environ["PATH"], INSTALLED, *sorted(DEBIAN_POSTGRES.glob("*/bin"), reverse=True)]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if found is None:
        raise ServiceError(f"{name} is not installed: run infra/install-services.sh")
    return found


@dataclass(frozen=True)
class Minio:
    endpoint: str
    access_key: str
    secret_key: str
    bucket: str = BUCKET

    @property
    def environment(self) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": self.access_key,
            "AWS_SECRET_ACCESS_KEY": self.secret_key,
            "AWS_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def client(self) -> "S3Client":
        return boto3.client(
            "s3",
            endpoint_url=self.endpoint,
            aws_access_key_id=self.access_key,
            aws_secret_access_key=self.secret_key,
            region_name=REGION,
            config=Config(proxies={}, retries={"total_max_attempts": 1}),
        )


def start_minio(services: Services, password: str, port: int = 0) -> Minio:
    address = f"{LOOPBACK}:{free_port(port)}"
    minio = Minio(f"http://{address}", "feedvault", password)
    data = services.folder / "minio"
    (data / minio.bucket).mkdir(parents=True, exist_ok=True)  # MinIO takes a folder for a bucket
    command = [program("minio"), "server", str(data), "--address", address, "--quiet"]
    command += ["--certs-dir", str(services.folder / "minio-certificates")]
    environment = {
        "MINIO_ROOT_USER": minio.access_key,
        "MINIO_ROOT_PASSWORD": minio.secret_key,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "MINIO_CALLHOME_ENABLE": "off",
    }
    services.start("minio", command, {**os.environ, **environment})
    services.wait_until(partial(_has_bucket, minio.client(), minio.bucket), "MinIO")
    return minio


def _has_bucket(client: "S3Client", bucket: str) -> bool:
    try:
        client.head_bucket(Bucket=bucket)
    except (BotoCoreError, ClientError):
        return False
    return True


def start_redis(services: Services, password: str) -> str:
    """Returns the address to connect to."""
    port, configuration = free_port(), services.folder / "redis.conf"
    configuration.touch(mode=0o600)
    configuration.write_text(f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\n')
    services.start("redis", [program("redis-server"), configuration])
    services.wait_until(partial(is_listening, port), "Redis")
    return f"redis://:{password}@{LOOPBACK}:{port}/0"


def start_postgres(services: Services, password: str) -> str:
    """Returns the address to connect to."""
    home = services.folder / "postgres"
    data, password_file = home / "data", home / "password"
    # PostgreSQL refuses to run as root, which is who runs most containers.
    as_root = os.geteuid() == 0
    as_user = AS_NOBODY if as_root else []
    binaries = Path(program("postgres")).resolve().parent
    if not data.exists():
        home.mkdir(mode=0o700, exist_ok=True)
        password_file.write_text(password)
        if as_root:
            os.chown(home, NOBODY, NOBODY)
        options = ["--username=airflow", f"--pwfile={password_file}", "--auth=scram-sha-256"]
        options += ["--encoding=UTF8", "--no-locale", "--no-sync"]
        services.run("initdb", [*as_user, binaries / "initdb", "-D", data, *options])
    port = free_port()
    options = ["-h", LOOPBACK, "-p", str(port), "-k", ""]
    services.start("postgres", [*as_user, binaries / "postgres", "-D", data, *options])
    address = f"postgresql://airflow:{password}@{LOOPBACK}:{port}/postgres"
    services.wait_until(partial(_accepts_connections, address), "PostgreSQL")
    return address


def _accepts_connections(address: str) -> bool:
    try:
        psycopg2.connect(address).close()
    except psycopg2.OperationalError:
        return False
    return True
