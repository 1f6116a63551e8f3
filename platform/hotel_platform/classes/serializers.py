from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from hotel_platform.accounts.models import User
from hotel_platform.classes.models import MAX_MEMBERS, MAX_NAME_LENGTH, Classroom, Member, Stage
from hotel_platform.classes.roster.cells import clean_text
from hotel_platform.classes.roster.columns import NO_COLUMN
from hotel_platform.classes.roster.encoding import ENCODINGS
from hotel_platform.classes.roster.parser import Roster
from hotel_platform.classes.roster.plan import Outcome
from hotel_platform.classes.selectors.reports import Basis
from hotel_platform.classes.selectors.teams import TeamRow
from hotel_platform.core.ids import MAX_ID
from hotel_platform.core.serializers import PageUrlField


def _list_numbers(help_text: str) -> serializers.ListField:
    number = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    return serializers.ListField(child=number, required=False, max_length=MAX_MEMBERS, help_text=help_text)


def _choose_column() -> serializers.CharField:
    help_text = f"A heading, a number from 1, or {NO_COLUMN}. Default: detect."
    return serializers.CharField(required=False, allow_blank=True, help_text=help_text)


class ClassSerializer(serializers.ModelSerializer[Classroom]):
    url = PageUrlField()

    class Meta:
        model = Classroom
        fields = ["id", "name", "description", "code", "created_at", "url"]
        read_only_fields = ["code"]


class InvitedClassSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    name = serializers.CharField(read_only=True)


class ClassAssistantSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True, help_text="The account's id.")
    username = serializers.CharField(max_length=150)

    def validate_username(self, name: str) -> User:
        if (user := User.objects.named(name)) is None:
            raise serializers.ValidationError("No account has that name. Check its spelling.")
        return user


class TeamMemberSerializer(serializers.ModelSerializer[Member]):
    username = serializers.CharField(source="user.username")

    class Meta:
        model = Member
        fields = ["id", "username"]


class ClassTeamSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="team.pk", help_text="The team's id in the arena.")
    label = serializers.CharField(help_text="Its name in the class and in rosters.")  # type: ignore[assignment]
    name = serializers.CharField(help_text="Its public name.")
    members = TeamMemberSerializer(many=True)
    awaited = TeamMemberSerializer(many=True, help_text="They have yet to join the class, or to be let in.")
    guests = serializers.SerializerMethodField(help_text="They are in the team, but not in the class.")

    def get_guests(self, row: TeamRow) -> list[str]:
        return [user.username for user in row.guests]


class ClassTeamsSerializer(serializers.Serializer[Any]):
    locked = serializers.BooleanField()
    teams = ClassTeamSerializer(many=True)


class TeamAssignmentSerializer(serializers.Serializer[Any]):
    member = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    team = serializers.CharField(
        max_length=MAX_NAME_LENGTH,
        allow_blank=True,
        help_text="A label. A new one makes a team. Empty for none.",
    )

    def validate_team(self, label: str) -> str:
        return clean_text(label)


class ClassTeamsChangeSerializer(serializers.Serializer[Any]):
    assign = serializers.ListField(child=TeamAssignmentSerializer(), max_length=MAX_MEMBERS, required=False)
    locked = serializers.BooleanField(allow_null=True, default=None, help_text="Null leaves it as it is.")


class ClassMemberSerializer(serializers.Serializer[Any]):
    """Its context holds the `report` that the rows belong to."""

    id = serializers.IntegerField(source="person.id")
    username = serializers.CharField(source="person.username")
    name = serializers.CharField(source="person.name")
    student_id = serializers.CharField(source="person.student_id")
    email = serializers.CharField(source="person.email")
    stage = serializers.ChoiceField(Stage.choices)
    why = serializers.CharField()
    uploads = serializers.IntegerField()
    version = serializers.IntegerField(source="version.pk", allow_null=True)
    class_rank = serializers.IntegerField(allow_null=True)
    rating = serializers.FloatField(source="standing.rating", allow_null=True)
    low = serializers.FloatField(source="standing.low", allow_null=True)
    high = serializers.FloatField(source="standing.high", allow_null=True)
    games = serializers.IntegerField(source="standing.games", allow_null=True)
    rank = serializers.IntegerField(allow_null=True)
    uploaded_at = serializers.DateTimeField(allow_null=True)
    digest = serializers.CharField(source="version.package_id", allow_null=True)
    teammates = serializers.ListField(child=serializers.CharField())
    season = serializers.SerializerMethodField()
    revision = serializers.SerializerMethodField()
    basis = serializers.SerializerMethodField()

    def get_season(self, row: object) -> int:
        return int(self.context["report"].season.number)

    def get_revision(self, row: object) -> int | None:
        number: int | None = self.context["report"].revision_number
        return number

    @extend_schema_field(serializers.ChoiceField(Basis.choices))
    def get_basis(self, row: object) -> str:
        return str(self.context["report"].basis)


class MemberDetailsSerializer(serializers.ModelSerializer[Member]):
    username = serializers.CharField(source="user.username")

    class Meta:
        model = Member
        fields = ["id", "username", "name", "student_id", "email"]


class MemberChangeSerializer(serializers.ModelSerializer[Member]):
    email = serializers.EmailField(max_length=254, allow_blank=True, required=False)

    class Meta:
        model = Member
        fields = ["name", "student_id", "email"]

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        return {field: clean_text(value) for field, value in attrs.items()}


class UsernamesWantedSerializer(serializers.Serializer[Any]):
    members = _list_numbers("Members' ids. By default, all for whom you can make a password link.")


class UsernamesReplacedSerializer(serializers.Serializer[Any]):
    replaced = MemberDetailsSerializer(many=True)


class LateMemberSerializer(MemberDetailsSerializer):
    """A member who joined after a season's deadline."""


class LateMembersWantedSerializer(serializers.Serializer[Any]):
    members = _list_numbers("Members' ids. By default, all who joined after the deadline.")


class LateMembersAddedSerializer(serializers.Serializer[Any]):
    added = LateMemberSerializer(many=True)


class ClassLinkSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="member.pk")
    username = serializers.CharField(source="member.user.username")
    name = serializers.CharField(source="member.name")
    student_id = serializers.CharField(source="member.student_id")
    email = serializers.CharField(source="member.email")
    link = serializers.URLField(source="url")
    expires_at = serializers.DateTimeField()


class ClassLinksSerializer(serializers.Serializer[Any]):
    links = ClassLinkSerializer(many=True)


class ClassLinksWantedSerializer(serializers.Serializer[Any]):
    members = _list_numbers("Members' ids. By default, all who have never logged in.")


class RosterSerializer(serializers.Serializer[Any]):
    roster = serializers.FileField()
    encoding = serializers.CharField(default="", help_text=f"One of {', '.join(ENCODINGS)}. Default: detect.")
    header_line = serializers.IntegerField(
        min_value=0, required=False, help_text="0 for none. Default: detect."
    )
    name_column = _choose_column()
    first_name_column = _choose_column()
    last_name_column = _choose_column()
    student_id_column = _choose_column()
    email_column = _choose_column()
    username_column = _choose_column()
    team_column = _choose_column()
    new_lines = _list_numbers("Lines that are new students, though left out or matched by name alone.")
    skip = _list_numbers("Lines that `apply` leaves out.")
    apply = serializers.BooleanField(default=False, help_text="Without it, nothing is changed.")


class RosterChangeSerializer(serializers.Serializer[Any]):
    field = serializers.CharField(help_text="name, student_id, email or team.")
    old = serializers.CharField()
    new = serializers.CharField()


class RosterLeftOutSerializer(serializers.Serializer[Any]):
    line = serializers.IntegerField()
    text = serializers.CharField()
    reason = serializers.CharField()


class RosterLineSerializer(serializers.Serializer[Any]):
    line = serializers.IntegerField(source="student.line")
    name = serializers.CharField(source="student.name")
    student_id = serializers.CharField(source="student.student_id")
    email = serializers.CharField(source="student.email")
    team = serializers.CharField(source="student.team")
    username = serializers.CharField()
    effect = serializers.ChoiceField([each.value for each in Outcome], source="outcome")
    remark = serializers.CharField()
    changes = RosterChangeSerializer(many=True, help_text="What is filled in or corrected for a member.")


class RosterReportSerializer(ClassLinksSerializer):
    lines = RosterLineSerializer(many=True)
    left_out = RosterLeftOutSerializer(source="roster.left_out", many=True)
    encoding = serializers.CharField(
        source="roster.layout.encoding",
        help_text="The encoding in which the file was read. Empty for a workbook.",
    )
    header_line = serializers.IntegerField(source="roster.layout.header_line")
    headings = serializers.ListField(source="roster.layout.headings", child=serializers.CharField())
    columns = serializers.SerializerMethodField(help_text="The number, from 1, of each column that was used.")
    notes = serializers.ListField(source="roster.notes", child=serializers.CharField())

    def get_columns(self, report: dict[str, Roster]) -> dict[str, int]:
        return {column.value: index + 1 for column, index in report["roster"].layout.columns.items()}
