from rest_framework import serializers

from hotel_platform.audit.selectors import AuditRecord, RecordedEvent


class RecordedEventSerializer(serializers.Serializer[RecordedEvent]):
    kind = serializers.CharField(help_text="`ladder`, `tournament` or `class`.")
    name = serializers.CharField(help_text="Its name at the time.")
    is_deleted = serializers.BooleanField()


class AuditRecordSerializer(serializers.Serializer[AuditRecord]):
    id = serializers.IntegerField()
    time = serializers.DateTimeField()
    actor = serializers.CharField(
        allow_null=True, help_text="Who acted. Null for the scheduler or a command on the server."
    )
    action = serializers.CharField(help_text="A key, such as `season.freeze`.")
    summary = serializers.CharField()
    user = serializers.CharField(allow_null=True, help_text="The person whom the act concerned.")
    event = RecordedEventSerializer(allow_null=True)
