# Announces each request for approval. To use it, give it your receiver's URL and take out the `#`s.
# Make the secret with: echo "whsec_$(openssl rand -base64 32)"
#
# approvals:
#   url: https://chat.example.com/hooks/purser
#   secret: ${env:APPROVALS_WEBHOOK_SECRET}
#   types: [approval_requested]
