from hotel_platform.core.downloads import DownloadView as DownloadView  # FORWARD
