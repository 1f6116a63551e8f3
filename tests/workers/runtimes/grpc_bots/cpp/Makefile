# For the test only: the arena, hotel check and hotel play build the bot by themselves.
# The output goes into a hidden folder, which is never uploaded.
.PHONY: test
test:
	mkdir -p .build
	g++ -std=c++20 -Wall $(HOTEL_CXXFLAGS) -o .build/test $(filter-out bot.cpp,$(wildcard *.cpp)) $(HOTEL_LDLIBS)
	.build/test
