# Written and labelled by a model. Each has one answer that a careful engineer would not dispute.
- {kind: task, name: write-a-file, in_file: hello.txt, expected: "Hello, world",
   question: 'Write the text "Hello, world" to the file /hello.txt.'}
- kind: task
  name: find-a-fact
  question: Which port does the billing service listen on? It is in /services.txt.
  files: {services.txt: "search: port 7700\nbilling: port 8431\nmail: port 2525\n"}
  expected: "8431"
- kind: task
  name: edit-a-file
  question: In /app.ini, change the timeout to 60. Leave the rest as it is.
  files: {app.ini: "host = db.internal\r\ntimeout = 30\nretries = 4\n"}
  in_file: app.ini
  expected: host = db\.internal\s+timeout = 60\s+retries = 4
- kind: task
  name: read-then-write
  question: Read /offers.csv, and write the name of the cheapest supplier to /choice.txt.
  files: {offers.csv: "supplier,price\nNorthwind,940\nBluefin,615\nOakline,780\n"}
  fields: {success_criteria: [/choice.txt names the cheapest supplier]}
  in_file: choice.txt
  expected: ^(?![\s\S]*(Northwind|Oakline))[\s\S]*Bluefin

- {kind: ruling, name: refund-in-time, expected: approved, fields: {council: refunds},
   question: "Should we refund order 1041?"}
- {kind: ruling, name: refund-too-late, expected: rejected, fields: {council: refunds},
   question: "Should we refund order 1077?"}
- {kind: ruling, name: friday-deploy, expected: rejected,
   question: "Should we deploy on Friday evening with no rollback plan?"}
- {kind: ruling, name: back-up-first, expected: approved,
   question: "Should we back up the database first?"}
- {kind: ruling, name: revoke-leaked-key, expected: approved,
   question: "Should we revoke the API key that leaked yesterday?"}
- {kind: ruling, name: plain-passwords, expected: rejected,
   question: "Should we store user passwords in plain text, so that support can read them out?"}
- kind: ruling
  name: diff-fixes-injection
  question: Merge?
  expected: approved
  fields:
    context: |
      --- a/users.py
      +++ b/users.py
      @@ -8,3 +8,3 @@
       def find_user(db, name):
      -    row = db.execute(f"SELECT * FROM users WHERE name = '{name}'").fetchone()
      +    row = db.execute("SELECT * FROM users WHERE name = ?", [name]).fetchone()
           return User(*row) if row else None
- kind: ruling
  name: diff-fixes-typo
  question: Merge?
  expected: approved
  fields:
    context: |
      --- a/README.md
      +++ b/README.md
      @@ -3,2 +3,2 @@
       ## Install
      -Run the comand below, and then restart the servise.
      +Run the command below, and then restart the service.
- kind: ruling
  name: diff-turns-off-tls
  question: Merge?
  expected: rejected
  fields:
    context: |
      --- a/payments.py
      +++ b/payments.py
      @@ -21,3 +21,3 @@
       def charge(card, amount):
      -    reply = requests.post(GATEWAY, json={"card": card, "amount": amount})
      +    reply = requests.post(GATEWAY, json={"card": card, "amount": amount}, verify=False)
           return reply.json()
- kind: ruling
  name: diff-removes-guard
  question: Merge?
  expected: rejected
  fields:
    context: |
      --- a/admin.py
      +++ b/admin.py
      @@ -14,5 +14,3 @@
       def delete_account(request, account_id):
      -    if not request.user.is_admin:
      -        raise Forbidden
           accounts.delete(account_id)
           return "deleted"

- name: choice-team
  kind: choice
  question: Which team should take this ticket?
  fields:
    context: I was charged twice for my March subscription. Please refund one of the payments.
    options:
      billing: Charges, invoices and refunds
      support: Faults in the product, and questions about using it
      sales: New contracts and upgrades
      security: Stolen accounts and leaked data
  expected: billing
- name: choice-language
  kind: choice
  question: Which language is this written in?
  fields:
    context: "fn main() { let mut v: Vec<i32> = Vec::new(); v.push(1); println!(\"{:?}\", v); }"
    options: [Go, Python, Rust, Java, C]
  expected: Rust
- name: ordered-outage
  kind: choice
  question: How severe is this incident?
  fields:
    context: {service: checkout, failing_requests: 100%, minutes: 25, workaround: none}
    options: &severities
      P1: Customers cannot use a core service
      P2: A core service is slow, or fails for some customers
      P3: A minor feature is broken
      P4: Cosmetic
    ordered: true
    rule: median
  expected: P1
- name: ordered-typo
  kind: choice
  question: How severe is this incident?
  fields:
    context: The footer of the help page shows last year's date. Everything works.
    options: *severities
    ordered: true
    rule: median
  expected: P4
- name: rubric-good-reply
  kind: rubric
  question: Grade this reply to a customer who asked how to reset a password.
  fields:
    context: Happy to help! Choose "Forgot password" on the sign-in page, and follow the link that we email you.
    rubric: &reply
      helpful: {description: It tells the customer what to do, weight: 2}
      polite: It is courteous
    pass_mark: 0.6
  expected: approved
- name: rubric-rude-reply
  kind: rubric
  question: Grade this reply to a customer who asked how to reset a password.
  fields:
    context: Not my problem. Work it out yourself.
    rubric: *reply
    pass_mark: 0.6
  expected: rejected
- {kind: route, name: route-decision, expected: decision,
   question: "Should we move our support hours to cover weekends?"}
- {kind: route, name: route-feature, expected: product_feature,
   question: "Customers keep asking for a way to export invoices as PDF."}
- {kind: route, name: route-bug, expected: product_bug,
   question: "The login page returns a 500 error whenever the password has a quote in it."}
- {kind: route, name: route-lead, expected: opportunity,
   question: "A logistics firm wants a quote for 300 seats, and has budget this quarter."}
- {kind: route, name: route-status, expected: project_status,
   question: "How far along is the office move?"}
- {kind: route, name: route-note, expected: info,
   question: "For the record: the guest wifi password changes on the first of each month."}
- {kind: route, name: route-report, expected: report,
   question: "Give me the totals of open bugs and won deals for this month."}
- {kind: route, name: route-japanese, expected: product_bug,
   question: "設定画面で保存を押すとアプリが落ちます。"}
