// npm's oidc-provider, several times over, each with the client `page`. Whoever gives a name is signed in.
//   /resource  gives JWT access tokens for the server's /mcp, as --oauth-issuer wants them
//   /plain     follows OpenID Connect to the letter, and so keeps the address out of its ID tokens
//   /google    and /entra describe their metadata and tokens as those vendors' manuals do
// `/set?name=…&claims=JSON` changes a person's claims, and without `claims` removes the person. `/down?on=1` is an outage.

const { generateKeyPairSync } = require("node:crypto");
const { createServer } = require("node:http");
const { default: Provider, errors } = require("oidc-provider");

const { socket, root, origin, secret } = JSON.parse(process.argv[2]);
const resource = `${origin}/mcp`;
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
const FORM = '<!doctype html><title>Provider</title><form><input name="name" aria-label="Name"></form>';
const people = new Map();
let isDown = false;

const lifetime = (name) => (name.startsWith("brief") ? 3 : 3600);
const common = {
  jwks: { keys: [key] },
  cookies: { keys: ["test"] },
  clients: [
    {
      client_id: "page",
      client_secret: secret,
      redirect_uris: [`${origin}/signed-in`],
      grant_types: ["authorization_code", "refresh_token"],
    },
  ],
  pkce: { required: () => true },
  findAccount(_, accountId) {
    if (people.get(accountId) !== null) return { accountId, claims: () => ({ ...people.get(accountId), sub: accountId }) };
  },
  ttl: {
    AccessToken: (_, token) => lifetime(token.accountId),
    IdToken: (_, token) => lifetime(token.available.sub),
  },
  features: { devInteractions: { enabled: false } },
};

const flavours = {
  resource: {
    rotateRefreshToken: true,
    issueRefreshToken: (_, __, code) => code.scopes.has("offline_access") && code.accountId !== "brief-unrenewed",
    features: {
      ...common.features,
      resourceIndicators: {
        getResourceServerInfo(_, asked) {
          if (asked !== resource) throw new errors.InvalidTarget();
          return { scope: "prompts other", accessTokenFormat: "jwt" };
        },
      },
    },
  },
  plain: {
    rotateRefreshToken: true,
    claims: { email: ["email", "email_verified"], profile: ["name", "department"], groups: ["groups"] },
  },
  google: {
    scopes: ["openid"],
    claims: { email: ["email", "email_verified", "hd"], profile: ["name"] },
    conformIdTokenClaims: false,
    extraParams: ["access_type", "hd"],
    expiresWithSession: () => false,
    rotateRefreshToken: false,
    issueRefreshToken: (_, __, code) => offline.has(code.grantId),
  },
  entra: {
    claims: { openid: ["sub", "tid", "groups", "roles"], email: ["email", "xms_edov"], profile: ["name", "oid"] },
    conformIdTokenClaims: false,
    extraParams: ["offline"],
    expiresWithSession: () => false,
    rotateRefreshToken: false,
    issueRefreshToken: (_, __, code) => offline.has(code.grantId),
  },
};

/** The grants for which Google or Entra ID would give a refresh token. */
const offline = new Set();

async function outcome(flavour, provider, name, params) {
  if (name === "denied") return { error: "access_denied", error_description: "Not assigned to this app" };
  if (flavour === "entra" && params.prompt) return { error: "consent_required", error_description: "AADSTS90094" };
  const grant = new provider.Grant({ accountId: name, clientId: "page" });
  grant.addOIDCScope(params.scope);
  grant.addResourceScope(resource, "prompts other");
  if (name === "guest") grant.rejectResourceScope(resource, "prompts");
  const grantId = await grant.save();
  if (params.offline || (params.access_type === "offline" && params.prompt === "consent")) offline.add(grantId);
  return { login: { accountId: name }, consent: { grantId } };
}

const providers = {};
for (const [flavour, settings] of Object.entries(flavours)) {
  const interactions = { url: (_, { uid }) => `/${flavour}/interaction/${uid}` };
  const cookies = { keys: ["test"], names: { session: `${flavour}_session` } };
  const provider = new Provider(`${root}/${flavour}`, { ...common, ...settings, interactions, cookies });
  providers[flavour] = { provider, answer: provider.callback() };
}

createServer(async (request, response) => {
  const { pathname, searchParams: query } = new URL(request.url, root);
  const [, flavour, step] = pathname.split("/");
  if (flavour === "set") people.set(query.get("name"), JSON.parse(query.get("claims")));
  if (flavour === "down") isDown = query.has("on");
  if (!providers[flavour]) return response.end();
  if (isDown) return response.writeHead(502).end();
  const { provider, answer } = providers[flavour];
  if (step !== "interaction") {
    // Entra ID honours `offline_access` without `prompt=consent`. oidc-provider would drop it.
    if (flavour === "entra" && query.get("scope")?.includes("offline_access")) request.url += "&offline=1";
    request.originalUrl = request.url;
    request.url = request.url.slice(flavour.length + 1);
    return answer(request, response);
  }
  if (!query.has("name")) return response.setHeader("content-type", "text/html").end(FORM);
  const { params } = await provider.interactionDetails(request, response);
  await provider.interactionFinished(request, response, await outcome(flavour, provider, query.get("name"), params));
}).listen({ fd: socket }, () => console.error("listening"));
