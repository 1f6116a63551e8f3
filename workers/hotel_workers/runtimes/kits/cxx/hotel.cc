// The client side of the protocol, for C++ bots.
#include "hotel.h"

#include <grpcpp/grpcpp.h>

#include <cstdio>
#include <cstdlib>

#include "referee.grpc.pb.h"

namespace hotel {
namespace {

constexpr int kProtocol = 1;
constexpr int kMaxChars = 200;

// Returns the length in bytes of the UTF-8 character at `at`, or 0 if it is invalid.
std::size_t char_length(const std::string& text, std::size_t at) {
  const unsigned char lead = text[at];
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
  if (length == 0 || at + length > text.size()) return 0;
  char32_t code = lead & (0x7F >> length);
  for (std::size_t next = at + 1; next < at + length; ++next) {
    if ((text[next] & 0xC0) != 0x80) return 0;
    code = code << 6 | (text[next] & 0x3F);
  }
  const char32_t minimum = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < minimum || code > 0x10FFFF || surrogate ? 0 : length;
}

// A message that is too long or not UTF-8 would cost the game, which a note should never do.
std::string sanitize(const std::string& text) {
  std::string clean;
  std::size_t at = 0;
  for (int chars = 0; chars < kMaxChars && at < text.size(); ++chars) {
    const std::size_t length = char_length(text, at);
    clean += length ? text.substr(at, length) : "?";
    at += length ? length : 1;
  }
  return clean;
}

}  // namespace

int run(Bot& bot) {
  const char* address = std::getenv("HOTEL_REFEREE");
  if (address == nullptr) {
    std::fputs("A bot is started by a referee. Try: hotel play . house:builder\n", stderr);
    return 1;
  }
  // Unbuffered output is logged under the decision that printed it, and is not lost in a crash.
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
      answer.set_action(sanitize(bot.decide(message.decision())));
      answer.set_note(sanitize(std::exchange(bot.note_, "")));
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
