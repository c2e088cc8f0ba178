"""Sends or receives one message with AWS's own extended client, on a local moto."""

import sys

import boto3
import sqs_extended_client  # noqa: F401  (It adds itself to boto3.)

action, endpoint, queue_url, bucket = sys.argv[1:5]
boto3.setup_default_session(
    aws_access_key_id="dummy", aws_secret_access_key="dummy", region_name="us-east-1"
)
sqs = boto3.client("sqs", endpoint_url=endpoint)
sqs.s3_client = boto3.client("s3", endpoint_url=endpoint)
sqs.large_payload_support = bucket

if action == "receive":
    [message] = sqs.receive_message(QueueUrl=queue_url, WaitTimeSeconds=5)["Messages"]
    sys.stdout.write(message["Body"])
else:
    sqs.use_legacy_attribute = action == "send-legacy"
    sqs.send_message(QueueUrl=queue_url, MessageBody=sys.stdin.read())
