// A C++ bot's end of the protocol.
#include "hotel.h"

#include <grpcpp/grpcpp.h>

#include <cstdio>
#include <cstdlib>

#include "referee.grpc.pb.h"

namespace hotel {
namespace {

constexpr int kProtocol = 1;
constexpr int kMaxLetters = 200;

// How many bytes the UTF-8 letter at `at` has, or 0 if there is none.
std::size_t letter_length(const std::string& text, std::size_t at) {
  const unsigned char lead = text[at];
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
  if (length == 0 || at + length > text.size()) return 0;
  char32_t code = lead & (0x7F >> length);
  for (std::size_t next = at + 1; next < at + length; ++next) {
    if ((text[next] & 0xC0) != 0x80) return 0;
    code = code << 6 | (text[next] & 0x3F);
  }
  const char32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < least || code > 0x10FFFF || surrogate ? 0 : length;
}

// A message that is too long or not UTF-8 would cost the game, which a note should never do.
std::string sendable(const std::string& text) {
  std::string kept;
  std::size_t at = 0;
  for (int letters = 0; letters < kMaxLetters && at < text.size(); ++letters) {
    const std::size_t length = letter_length(text, at);
    kept += length ? text.substr(at, length) : "?";
    at += length ? length : 1;
  }
  return kept;
}

}  // namespace

int run(Bot& bot) {
  const char* address = std::getenv("HOTEL_REFEREE");
  if (address == nullptr) {
    std::fputs("A bot is started by a referee. Try: hotel play . house:builder\n", stderr);
    return 1;
  }
  // So that what a bot prints is filed under the decision that printed it, and outlives a crash.
  std::fflush(stdout);
  std::setvbuf(stdout, nullptr, _IONBF, 0);

  grpc::ChannelArguments options;
  options.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  options.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  auto referee = Referee::NewStub(grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), options));
  grpc::ClientContext context;
  auto stream = referee->Play(&context);

  BotMessage reply;
  reply.mutable_hello()->set_protocol(kProtocol);
  if (const char* secret = std::getenv("HOTEL_SECRET")) reply.mutable_hello()->set_secret(secret);
  stream->Write(reply);

  RefereeMessage message;
  while (stream->Read(&message)) {
    if (message.has_game_start()) {
      bot.game_ = message.game_start();
      bot.start_game(bot.game_);
    } else if (message.has_decision()) {
      Answer& answer = *reply.mutable_answer();
      answer.set_decision(message.decision().number());
      answer.set_action(sendable(bot.decide(message.decision())));
      answer.set_note(sendable(std::exchange(bot.note_, "")));
      stream->Write(reply);
    } else if (message.has_game_end()) {
      bot.end_game(message.game_end());
    }
  }
  const grpc::Status status = stream->Finish();
  if (status.ok()) return 0;
  std::fprintf(stderr, "The referee at %s is not listening: %s\n", address, status.error_message().c_str());
  return 1;
}

}  // namespace hotel
