from hotel_platform.core.pagination import Row as Row  # noqa  # FORWARD
from hotel_platform.core.pagination import PAGE_SIZE as PAGE_SIZE  # noqa  # FORWARD
from hotel_platform.core.pagination import MAX_PAGE_SIZE as MAX_PAGE_SIZE  # noqa  # FORWARD
from hotel_platform.core.pagination import Page as Page  # noqa  # FORWARD
from hotel_platform.core.pagination import paginate as page_of  # noqa  # FORWARD
from hotel_platform.core.pagination import KeysetPagination as ApiPaging  # noqa  # FORWARD
