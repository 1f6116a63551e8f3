// A resolve hook: the arena's libraries are looked for from here, wherever the bot is.
const PROVIDED = /^(hotel-bot|@grpc\/grpc-js|@grpc\/proto-loader)(\/|$)/;

export function resolve(specifier, context, next) {
  return next(specifier, PROVIDED.test(specifier) ? { ...context, parentURL: import.meta.url } : context);
}
