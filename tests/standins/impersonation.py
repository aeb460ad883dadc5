"""The IAM Credentials API. Google's client reaches it only over TLS."""

import json
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from tests.standins.http import Response
from tests.standins.oauth import ApiError, GoogleService, private_key, token_for


class IamCredentials(GoogleService):
    title = "IAM Service Account Credentials API"

    def __init__(self, folder):
        super().__init__()
        self.token_creators = set()
        self.certificate = folder / "loopback.pem"
        self.certificate.write_text(_certificate() + private_key())
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate)
        self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = self.url.replace("http:", "https:")

    def log_in(self, gcloud_folder, source_key, account):
        """A key plays the person, since a person's token always comes from Google's own host."""
        path = f"/v1/projects/-/serviceAccounts/{account}:generateAccessToken"
        saved = {
            "type": "impersonated_service_account",
            "service_account_impersonation_url": self.url + path,
            "source_credentials": json.loads(source_key.read_text()),
            "delegates": [],
        }
        (gcloud_folder / "application_default_credentials.json").write_text(json.dumps(saved))

    def serve(self, request, caller):
        if caller.email not in self.token_creators:
            denied = "Permission 'iam.serviceAccounts.getAccessToken' denied on resource"
            raise ApiError(403, f"{denied} (or it may not exist).", None, "IAM_PERMISSION_DENIED")
        account = request.path.rpartition("/")[2].partition(":")[0]
        expiry = f"{datetime.now(UTC) + timedelta(hours=1):%Y-%m-%dT%H:%M:%SZ}"
        token = token_for(account, request.json()["scope"])
        return Response({"accessToken": token, "expireTime": expiry})


def _certificate():
    key = serialization.load_pem_private_key(private_key().encode(), None)
    name, now, day = x509.Name.from_rfc4514_string("CN=loopback"), datetime.now(UTC), timedelta(1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    signed = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    return signed.public_bytes(serialization.Encoding.PEM).decode()
