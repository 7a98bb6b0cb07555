export { querystring as default } from "internal/url/querystring";
