package cupper.junit;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A value in Cupper's output. It is read here, so that the jar adds no library to a project's tests. */
final class Json {
    private static final Json NULL = new Json(null);

    /** A map, a list, a string, a boolean, a double or null. */
    private final Object value;

    private Json(Object value) {
        this.value = value;
    }

    static Json parse(String text) {
        try {
            return new Parser(text).value();
        } catch (IndexOutOfBoundsException | IllegalArgumentException cause) {
            throw new IllegalStateException("this is not the JSON of `cupper verify`: " + text, cause);
        }
    }

    /** A key that is missing counts as null. */
    Json get(String key) {
        return value instanceof Map<?, ?> map && map.get(key) instanceof Json member ? member : NULL;
    }

    List<Json> items() {
        return value instanceof List<?> list ? list.stream().map(Json.class::cast).toList() : List.of();
    }

    String text() {
        return String.valueOf(value);
    }

    boolean isNull() {
        return value == null;
    }

    boolean isTrue() {
        return Boolean.TRUE.equals(value);
    }

    private static final class Parser {
        private final String text;
        private int at;

        Parser(String text) {
            this.text = text;
        }

        Json value() {
            if (take("{")) {
                Map<String, Json> members = new HashMap<>();
                while (!take("}")) {
                    String key = value().text();
                    take(":");
                    members.put(key, value());
                    take(",");
                }
                return new Json(members);
            } else if (take("[")) {
                List<Json> items = new ArrayList<>();
                while (!take("]")) {
                    items.add(value());
                    take(",");
                }
                return new Json(items);
            } else if (take("\"")) {
                return new Json(restOfString());
            }
            int start = at;
            while (",]}".indexOf(text.charAt(at)) < 0) {
                at++;
            }
            String word = text.substring(start, at).strip();
            return switch (word) {
                case "null" -> NULL;
                case "true", "false" -> new Json(Boolean.valueOf(word));
                default -> new Json(Double.valueOf(word));
            };
        }

        private String restOfString() {
            StringBuilder string = new StringBuilder();
            for (char c = text.charAt(at++); c != '"'; c = text.charAt(at++)) {
                if (c != '\\') {
                    string.append(c);
                } else if (text.charAt(at++) == 'u') {
                    string.append((char) Integer.parseInt(text, at, at + 4, 16));
                    at += 4;
                } else {
                    string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at - 1))));
                }
            }
            return string.toString();
        }

        private boolean take(String token) {
            while (Character.isWhitespace(text.charAt(at))) {
                at++;
            }
            boolean isNext = text.startsWith(token, at);
            at += isNext ? token.length() : 0;
            return isNext;
        }
    }
}
